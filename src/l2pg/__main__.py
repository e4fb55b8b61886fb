from l2pg.cli import main

if __name__ == "__main__":
    main()
