from browserwatch.cli import main

main()
