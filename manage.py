#!/usr/bin/env python
from lead_site.cli import main

if __name__ == "__main__":
    main()
