"""Tag texts with an export and TensorFlow alone: JSON in, and JSON out.

python -I experiments/checks/bare_client.py EXPORT/1 < texts.json
"""

import json
import sys

import tensorflow as tf

_TEXTS_A_CALL = 256


def main() -> None:
    model = tf.saved_model.load(sys.argv[1])
    texts = json.load(sys.stdin)
    entities = []
    for first in range(0, len(texts), _TEXTS_A_CALL):
        found = model.signatures["serving_default"](tf.constant(texts[first:][:_TEXTS_A_CALL]))
        columns = [found[name].numpy().tolist() for name in ("start", "end", "label", "score")]
        for row, count in enumerate(found["count"].numpy()):
            own = zip(*(column[row][:count] for column in columns), strict=True)
            entities.append([(a, b, label.decode(), score) for a, b, label, score in own])
    json.dump({"tensorflow": tf.__version__, "entities": entities}, sys.stdout)


if __name__ == "__main__":
    main()
