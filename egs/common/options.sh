# Sourced by a run.sh after its defaults: `--name value` sets the variable of that name, and `--demo` sets demo.

fail() {
  echo "error: $1" >&2
  exit "${2:-1}"
}

for name in config adapt_config separator_config; do # a default is the recipe's own, wherever it is called from
  [[ ${!name:-} != conf/* ]] || printf -v "$name" %s "$PWD/${!name}"
done

while (($#)); do
  option=${1%%=*}
  name=${option#--}
  name=${name//-/_}
  if [[ $1 == --help || $1 == -h ]]; then
    awk 'NR > 1 && /^# / { print substr($0, 3) }
      /^[a-z_]+=[^ ]* +# / { split($1, pair, "="); printf "  --%-13s %-16s %s\n", pair[1], pair[2], substr($0, index($0, "# ") + 2) }' run.sh
    exit
  elif [[ $option != --* || ! $name =~ ^[a-z_]+$ ]] || ! grep -q "^$name=[^ ]* *# " run.sh; then
    fail "there is no option $option; see --help" 2
  elif [[ $name == demo ]]; then
    demo=true
  elif [[ $1 == *=* ]]; then
    printf -v "$name" %s "${1#*=}"
  else
    (($# > 1)) || fail "$option needs a value" 2
    printf -v "$name" %s "$2"
    shift
  fi
  shift
done

for name in stage stop_stage nj ngpu; do
  [[ ${!name} =~ ^[0-9]+$ ]] || fail "--$name takes a whole number, not ${!name}" 2
done

# The user's paths, parted by colons, in the array `paths`. A relative one is looked for where run.sh was called
# from, and then in the recipe's folder.
resolve() {
  local path given
  IFS=: read -r -a given <<<"$1"
  paths=()
  for path in ${given[@]+"${given[@]}"}; do
    if [[ $path == /* ]]; then
      paths+=("$path")
    elif [[ -e $PWD/$path && ! -e $caller/$path ]]; then
      paths+=("$PWD/$path")
    else
      paths+=("$caller/$path")
    fi
  done
}
