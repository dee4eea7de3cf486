from locutor.cli.main import main

raise SystemExit(main())
