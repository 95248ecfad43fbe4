"""The least that a link check with a real HTML parser must do: bare_loop.py SITE

Two processes parse each page, and take its `href` and `id` values.
"""

import os
import sys

import turbohtml

VALUES = (turbohtml.XPath("//a/@href"), turbohtml.XPath("//@id"))

pages = [os.path.join(folder, name) for folder, _, names in os.walk(sys.argv[1]) for name in names]
pages = [page for page in pages if page.endswith(".html") and os.path.isfile(page)]
child = os.fork()
for page in pages[bool(child) :: 2]:
    with open(page, "rb") as stream:
        document = turbohtml.parse(stream.read(), positions=False)
    for values in VALUES:
        values(document)
if child:
    os.waitpid(child, 0)
