from emaflow.cli import main

raise SystemExit(main())
