from scnormbench.cli.main import main

raise SystemExit(main())
