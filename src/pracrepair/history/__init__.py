"""Finding the change that broke the failing tests.

Old commits are not checked out, since they may need other tools or fail to build. Each change is undone on top of
today's code instead, newest first, and judged like a patch. So what is found can be offered as one, and keeps all later
work. `log` lists the changes, `hunks` undoes one, `narrowing` finds its smallest part that matters, and `search` puts
these together.
"""
