from browserwatch.cli import main

# Child processes import this module too.
if __name__ == "__main__":
    main()
