from emaflow.cli.main import main

raise SystemExit(main())
