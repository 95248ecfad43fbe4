import click
from click.shell_completion import get_completion_class

from postproc._cli.output import echo


@click.command("completion", short_help="Print the tab completion script for a shell.")
@click.argument("shell", type=click.Choice(("bash", "zsh", "fish")))
@click.pass_context
def command(context: click.Context, shell: str) -> int:
    """Print the tab completion script. Load it from your shell's start-up file:

    \b
      bash:  eval "$(postproc completion bash)"
      zsh:   eval "$(postproc completion zsh)"    # after compinit
      fish:  postproc completion fish | source
    """
    completer = get_completion_class(shell)
    assert completer is not None
    echo(completer(context.find_root().command, {}, "postproc", "_POSTPROC_COMPLETE").source(), styled=False)
    return 0
