"""How the people's half learns of changes in the machine's, inside the transaction that makes them."""

from django.dispatch import Signal

# source, academics: ids whose links, doubts or candidates changed, or None for everyone.
links_changed = Signal()
# kept, gone: two academics have turned out to be one.
academics_merged = Signal()
# original, new: one academic has turned out to be two.
academic_split = Signal()
