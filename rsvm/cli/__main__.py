from rsvm.cli import main

raise SystemExit(main())
