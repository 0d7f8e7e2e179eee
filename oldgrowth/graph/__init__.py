"""The graph: how systems meet without knowing each other.

Everything that can be perceived or acted on is an **idea**. Ideas offer **links** to other ideas (a room
to its contents, a thing to its holder) and put **annotations** on the links that touch them (this one
stops a hand but not light). Nothing is stored: links are made as a search asks for them.

There is one traversal, `search`. It goes breadth first from an idea and yields a **path** to each idea
that its **retriever** keeps. A retriever names the senses that must get through, a range, and tests of
the idea at the end; retrievers combine with `&`. A path remembers its annotations, so whoever reads it
can tell what was in the way and what that did to the message. A cycle is cut only within one path, so
two ways to one thing give two paths.

Finding what a player named, looking around and delivering a notification are all this traversal.
"""
