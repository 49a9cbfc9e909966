// Command reprise runs data workflows, and on each later run only what has changed.
package main

import (
	"os"

	"github.com/reprise-flow/reprise/cli"
)

func main() { os.Exit(cli.Main()) }
