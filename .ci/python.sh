# shellcheck shell=bash
# Python for the tests. Source this file in bash, and then:
#
#   install_python   installs Python, pyarrow, DuckDB, pandas, Polars, ipykernel, openpyxl, scikit-learn, mypy and ruff with micromamba if they are missing, and exports
#                    REPRISE_PYTHON

python_home=${REPRISE_PYTHON_HOME:-${XDG_CACHE_HOME:-$HOME/.cache}/reprise-ci/python}

install_python() {
  if [[ ! -x $python_home/bin/ruff ]] || ! "$python_home/bin/python" -c 'import duckdb, ipykernel, openpyxl, polars, pyarrow.dataset, pyarrow.parquet, sklearn' 2>/dev/null; then
    if ! command -v micromamba >/dev/null; then
      echo 'Install micromamba, or set REPRISE_PYTHON_HOME to an environment that has pyarrow, DuckDB, pandas, Polars, ipykernel, openpyxl, scikit-learn, mypy and ruff.' >&2
      return 1
    fi
    micromamba create -y -q -p "$python_home" -c conda-forge python=3.12 pyarrow python-duckdb pandas polars ipykernel openpyxl scikit-learn mypy ruff || return
  fi
  export REPRISE_PYTHON=$python_home/bin/python
}
