from pcaparity.cli import main

main()
