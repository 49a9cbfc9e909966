// Command reprise runs data workflows, and on each later run only what has changed.
package main

import (
	"os"

	cmap "github.com/orcaman/concurrent-map"

	"github.com/reprise-flow/reprise/cli"
)

func main() {
	// Proto.Actor makes 1,024 of these maps, which is sharding enough. With the default, that took a quarter of a run that
	// has nothing to do. The setting is the whole process's, so a library must leave it alone.
	cmap.SHARD_COUNT = 1
	os.Exit(cli.Main())
}
