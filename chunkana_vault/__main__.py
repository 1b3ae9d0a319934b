import sys

from chunkana_vault.cli import main

if __name__ == "__main__":
    sys.exit(main())
