import sys

from optest.doors.cli import main

sys.exit(main())
