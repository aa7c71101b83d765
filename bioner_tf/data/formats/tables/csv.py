"""Comma-separated tables."""

import functools

from bioner_tf.data.formats.tables import entity_table, table

read = functools.partial(table.read, delimiter=",")
write = functools.partial(table.write, delimiter=",")
losses = entity_table.losses
