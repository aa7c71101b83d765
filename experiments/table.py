"""Write the report, the README's headline table and the plots from the committed result files."""

from experiments.harness import script
from experiments.paper.report.writing import redraw

if __name__ == "__main__":
    script.run(redraw)
