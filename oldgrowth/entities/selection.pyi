ALSO: str  # in a search's memo: the numbers of entities to which it must be led
WAS_CUT: str  # set in the memo if the retriever's `alike` left something out
HEAPS: str  # set in the memo by a glance: for the number of a thing, how many more just like it were left out
