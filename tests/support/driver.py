"""AppTest's entry script: beside pages/, app.py would be skipped from the second run on."""

from fabric.ui.shell import run_pages

run_pages()
