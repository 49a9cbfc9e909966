package pycode

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestPrelude(t *testing.T) {
	dir := t.TempDir()
	files := Disk{
		filepath.Join(dir, "helper.py"):     []byte("import numpy\nimport helper\nimport late"),
		filepath.Join(dir, "lib", "sub.py"): []byte("import scipy"),
	}
	for code, want := range map[string]string{
		"'''Doc.'''\n# note\nimport os, a.b as c\nfrom d import (e,\n f)\ndef main(): pass": "import os|import a . b as c|from d import (e , f)",
		"import os\nos.environ['A'] = '1'\nimport numpy":                                    "import os",
		"import os; os.chdir('x')\nimport numpy":                                            "",
		"import os, helper, late":                                                           "import os|import numpy",
		"import os\nfrom lib import sub\nimport late":                                       "import os",
		"import os\nfrom . import helper":                                                   "import os",
		"try:\n  import a\nexcept ImportError: pass":                                        "",
		"import pandas\ndef main(:\n":                                                       "import pandas",
		"import\nimport ,":                                                                  "",
	} {
		if got := strings.Join(Gather(dir, "", code, files.Read).Prelude(code), "|"); got != want {
			t.Errorf("%q has the prelude %q, want %q", code, got, want)
		}
	}
}
