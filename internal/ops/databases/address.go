package databases

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/reprise-flow/reprise/internal/database"
	"github.com/reprise-flow/reprise/internal/lazy"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/weburl"
)

var variableName = lazy.Regexp(`^\w+$`)

// open returns the database that url or url_env names, or nil after a problem.
func open(b *ops.Binder, url ops.Secret, variable string) *database.Database {
	setting, text := "url", url.Text
	var err error
	switch {
	case (text == "") == (variable == ""):
		err = errors.New("give either `url` or `url_env`, the name of an environment variable that holds the URL")
	case strings.Contains(text, weburl.Hidden):
		err = errors.New("a run keeps no password, so give the parameter again with `reprise run --set`")
	case variable != "" && !variableName().MatchString(variable):
		// It may be a URL, so it is not quoted.
		setting, err = "url_env", errors.New("url_env is the name of an environment variable, such as DATABASE_URL")
	case variable != "":
		if setting, text = "url_env", os.Getenv(variable); text == "" {
			err = fmt.Errorf("the environment variable %s is not set", variable)
		}
	}
	var db *database.Database
	if err == nil {
		if db, err = database.New(text, b.Dir); err != nil {
			err = fmt.Errorf("%s: %w", setting, err)
		}
	}
	b.Check(b.Lines[setting], err)
	return db
}

// elsewhere is the Start of a step on a node that does not run it.
var elsewhere = ops.Sequential(func(*ops.Task) error { return errors.New("only the controller's node uses databases") })
