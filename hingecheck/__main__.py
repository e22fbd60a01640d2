from hingecheck.cli import main

main()
