"""The figures that the paper prints."""

RUNS = 5

# P, R and F1.
TABLE_2 = {
    "blstm": (70.27, 67.09, 68.64),
    "glove-blstm": (76.64, 69.42, 72.85),
    "blstm-crf": (69.16, 69.30, 69.23),
    "glove-blstm-crf": (77.87, 70.65, 74.09),
    "glove-char-blstm-crf": (79.27, 72.28, 75.62),
}

# Other people's systems, to the digits printed. Its last row is Table 2's.
TABLE_3 = {
    "Settles (2009), CRF with rich features": ("70.0", "69.0", "69.5"),
    "Wang et al. (2015), Gimli": ("", "", "72.23"),
    "GuoDong et al. (2004)": ("69.42", "75.99", "72.55"),
    "Liao et al. (2012), skip-chain CRF": ("72.8", "73.6", "73.2"),
    "Tang et al. (2014), CRF with word vectors": ("70.78", "72.00", "71.39"),
    "Chang et al. (2015), CRF with word vectors": ("", "", "71.85"),
    "Yao et al. (2015), feed-forward network": ("76.13", "66.54", "71.01"),
    "Li et al. (2016), BiLSTM": ("74.77", "70.85", "72.76"),
    "Li et al. (2018), character CNN + BiLSTM-CRF": ("79.58", "69.86", "74.40"),
}

VECTORS = "glove.840B.300d"
CORPUS_WORDS = 25_103
COVERED_WORDS = 16_361

# Section 3.2: "about" this much F1, from GloVe trained on JNLPBA instead of Stanford's.
IN_CORPUS_CHANGE = -1.5
