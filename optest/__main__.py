import sys

from optest.cli.main import main

sys.exit(main())
