import sys

from pracrepair.cli.main import main

sys.exit(main())
