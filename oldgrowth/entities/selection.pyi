ALSO: str  # in a search's memo: the numbers of entities to which it must be led
WAS_CUT: str  # set in the memo if the retriever's `alike` left something out
