from spacy_factors.cli import main

raise SystemExit(main())
