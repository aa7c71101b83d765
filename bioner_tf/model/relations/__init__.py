"""The head that finds relations, and what it reads.

`mentions.py` places a batch's entities among its tokens. `pairs.py` lists the pairs of concepts,
`features.py` describes them with the help of `cues.py` and `denials.py`, and `head.py` scores them.
`part.py` stores all that was learnt.
"""
