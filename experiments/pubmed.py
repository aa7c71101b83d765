"""Train the `pubmed` model's network, one seed after another. Run again, it resumes."""

from absl import flags

from experiments.harness import script
from experiments.release.pubmed.release import release

flags.DEFINE_spaceseplist("abstracts", [], "Files of unlabelled text, for the word vectors.")
flags.DEFINE_spaceseplist("seeds", ["1"], "A run for each.", comma_compat=True)
flags.DEFINE_string("output", "runs/pubmed", "Gets the vectors, the models and their result files.")
flags.DEFINE_bool("ship", False, "Put the best one on the dev set in the package.")

if __name__ == "__main__":
    script.run(release)
