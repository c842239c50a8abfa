from fuzzcars.cli import main

main(prog_name="fuzzcars")
