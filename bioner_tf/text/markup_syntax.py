"""What counts as HTML inside a text. RE2 and Python's `re` read these patterns alike."""

from html.entities import name2codepoint

_INLINE = "i|b|u|a|em|strong|sup|sub|inf|sc|scp|small|span|italic|bold|underline"
_BLOCK = "h[1-6]|p|br|div|ul|ol|li|title|sec"
_TAG = r"""(?i:</?(?:jats:)?(?:{})(?: +[\w:-]+=(?:"[^"<>&]*"|'[^'<>&]*'))* */?>)"""
NAMED = {f"&{name};": point for name, point in (name2codepoint | {"apos": ord("'")}).items()}
_CHARACTER = rf"&#\d{{1,7}};|&#[xX][0-9a-fA-F]{{1,6}};|{'|'.join(NAMED)}"

BLOCK_TAG = _TAG.format(_BLOCK)
MARKUP = f"{_TAG.format(f'{_INLINE}|{_BLOCK}')}|{_CHARACTER}"
# A quick first look, since most texts have none.
SIGN_OF_MARKUP = "</?[a-zA-Z]|&#?[0-9a-zA-Z]{1,8};"
LONGEST_MARKUP = 256
