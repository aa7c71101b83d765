"""What every web page shares: the frame, the style, the script and the building blocks."""

from bioner_tf.data.page.blocks import Column, figures, heading, legend, table, type_chip
from bioner_tf.data.page.frame import embedded_json, html_page

__all__ = [
    "Column",
    "embedded_json",
    "figures",
    "heading",
    "html_page",
    "legend",
    "table",
    "type_chip",
]
