# Made by scripts/generate. Do not edit.
# Adds the stores or the operands that the program suggests. bash splits COMP_WORDS at each = and :
# shellcheck disable=SC2162
_etcd_snapshot_suggest() {
  local line=${COMP_LINE:0:COMP_POINT} typed word
  read -a typed <<<"${line% *}"
  while read -r word; do
    [[ $word != "$2"* ]] || COMPREPLY+=("$word")
  done < <("${typed[0]}" __complete "$1" "${typed[@]:1}" 2>/dev/null)
}

_etcd_snapshot() {
  local current=${COMP_WORDS[COMP_CWORD]} command='' pending='' words word
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    if [[ -n $pending ]]; then
      [[ $word == = ]] || pending=''
      continue
    fi
    case $word in
      --api-timeout | --at | --at-revision | --base-every | --journal-base-every | --bump-revision | --cacert | --cert | --cluster | --command-timeout | --config | -c | --data-dir | -d | --dial-timeout | --dir | --etcd-snapshot-dir | --distro | --encrypt-to | --encryption-config | --endpoints | --etcd-binary | --etcd-manifest | --etcd-token | -t | --etcd-version | --exclude | --export | --flush | --journal-flush | --from | --from-revision | --identity | --idle-timeout | --initial-cluster | --journal-dir | --keep | --journal-keep | --keep-daily | --keep-hourly | --keep-last | --keep-monthly | --keep-weekly | --keep-within | --keep-yearly | --key | --keys | --kubeconfig | --limit-upload | --link-timeout | --log | -l | --manager | --max-age | --max-lag | --max-size | --journal-max-size | --member | --metrics-dir | --metrics-file | --min-free-space | --name | --namespace | -n | --node-name | --only | --output | -o | --password | --ping-url | --s3-access-key | --etcd-s3-access-key | --s3-bucket | --etcd-s3-bucket | --s3-bucket-lookup-type | --etcd-s3-bucket-lookup-type | --s3-config-secret | --etcd-s3-config-secret | --s3-endpoint | --etcd-s3-endpoint | --s3-endpoint-ca | --etcd-s3-endpoint-ca | --s3-folder | --etcd-s3-folder | --s3-lock | --s3-lock-mode | --s3-proxy | --etcd-s3-proxy | --s3-region | --etcd-s3-region | --s3-retention | --etcd-s3-retention | --s3-retention-scope | --etcd-s3-retention-scope | --s3-secret-key | --etcd-s3-secret-key | --s3-session-token | --etcd-s3-session-token | --s3-sse | --etcd-s3-sse | --s3-sse-kms-key-id | --etcd-s3-sse-kms-key-id | --s3-storage-class | --etcd-s3-storage-class | --s3-timeout | --etcd-s3-timeout | --selector | --service | --since | --snapshot-retention | --etcd-snapshot-retention | --store | --to | --to-namespace | --to-revision | --top | --user | --wait | --wal-dir | --write-kubeconfig) pending=$word ;;
      -*) ;;
      *) command=${command:-$word} ;;
    esac
  done
  [[ $current != = ]] || current=''
  COMPREPLY=()
  if [[ $pending == --store ]]; then
    _etcd_snapshot_suggest store "$current"
    return
  elif [[ -z $pending && $current != -* && $command == @(delete|upload|verify|drill|inspect|get|diff|history|serve|recover|revert|restore|download) ]]; then
    _etcd_snapshot_suggest operand "$current"
    return
  fi
  case $pending in
    '') words='--distro --config -c --data-dir -d --node-name --dir --etcd-snapshot-dir --etcd-manifest --kubeconfig --s3 --etcd-s3 --s3-endpoint --etcd-s3-endpoint --s3-endpoint-ca --etcd-s3-endpoint-ca --s3-skip-ssl-verify --etcd-s3-skip-ssl-verify --s3-insecure --etcd-s3-insecure --s3-access-key --etcd-s3-access-key --s3-secret-key --etcd-s3-secret-key --s3-session-token --etcd-s3-session-token --s3-bucket --etcd-s3-bucket --s3-bucket-lookup-type --etcd-s3-bucket-lookup-type --s3-region --etcd-s3-region --s3-folder --etcd-s3-folder --s3-proxy --etcd-s3-proxy --s3-config-secret --etcd-s3-config-secret --s3-timeout --etcd-s3-timeout --link-timeout --output -o --quiet -q --debug --log -l --alsologtostderr --help -h --help-all --version -v' ;;
    --distro) words='k3s rke2 kubeadm etcd' ;;
    --output | -o) words='table json yaml' ;;
    --s3-bucket-lookup-type | --etcd-s3-bucket-lookup-type) words='auto dns path' ;;
    --s3-lock-mode) words='compliance governance' ;;
    --s3-retention-scope | --etcd-s3-retention-scope) words='cluster node' ;;
    --s3-sse | --etcd-s3-sse) words='AES256 aws:kms aws:kms:dsse' ;;
    *) return ;;
  esac
  [[ -n $pending ]] || case $command in
    '') [[ $current == -* ]] || words='save list prune delete upload journal reconcile status verify drill doctor inspect get diff history serve recover revert restore download' ;;
    save) words+=' --journal-dir --etcd-token -t --no-records --wait --name --snapshot-compress --etcd-snapshot-compress --snapshot-retention --etcd-snapshot-retention --min-free-space --limit-upload --s3-retention --etcd-s3-retention --s3-retention-scope --etcd-s3-retention-scope --s3-sse --etcd-s3-sse --s3-sse-kms-key-id --etcd-s3-sse-kms-key-id --s3-storage-class --etcd-s3-storage-class --encrypt-to --include-keys --s3-lock --s3-lock-mode --append-only --endpoints --cacert --cert --key --user --password --insecure-skip-tls-verify --dial-timeout --command-timeout --idle-timeout --scheduled --ping-url --metrics-dir --prune --accept --metrics-file --keep-last --keep-within --keep-hourly --keep-daily --keep-weekly --keep-monthly --keep-yearly --store' ;;
    list | ls | l) words+=' --name --wide --store --deleted' ;;
    prune) words+=' --etcd-token -t --no-records --wait --name --snapshot-retention --etcd-snapshot-retention --s3-retention --etcd-s3-retention --s3-retention-scope --etcd-s3-retention-scope --append-only --dry-run --keep-last --keep-within --keep-hourly --keep-daily --keep-weekly --keep-monthly --keep-yearly --store' ;;
    delete) words+=' --no-records --wait --append-only --dry-run --store' ;;
    upload) words+=' --etcd-token -t --no-records --wait --name --snapshot-retention --etcd-snapshot-retention --identity --limit-upload --s3-retention --etcd-s3-retention --s3-retention-scope --etcd-s3-retention-scope --s3-sse --etcd-s3-sse --s3-sse-kms-key-id --etcd-s3-sse-kms-key-id --s3-storage-class --etcd-s3-storage-class --encrypt-to --include-keys --s3-lock --s3-lock-mode --dry-run --keep-last --keep-within --keep-hourly --keep-daily --keep-weekly --keep-monthly --keep-yearly --store' ;;
    journal) words+=' --journal-dir --etcd-token -t --min-free-space --endpoints --cacert --cert --key --user --password --insecure-skip-tls-verify --dial-timeout --command-timeout --idle-timeout --flush --journal-flush --keep --journal-keep --base-every --journal-base-every --max-size --journal-max-size --store' ;;
    reconcile) words+=' --no-records --wait --endpoints --cacert --cert --key --user --password --insecure-skip-tls-verify --dial-timeout --command-timeout --idle-timeout --dry-run --store' ;;
    status) words+=' --journal-dir --name --scheduled --ping-url --metrics-dir --max-age --max-lag --recursive --since --metrics-file --store --cluster' ;;
    verify) words+=' --journal-dir --etcd-token -t --name --identity --scheduled --ping-url --metrics-dir --metrics-file --store --deleted --cluster --at' ;;
    drill) words+=' --journal-dir --etcd-token -t --name --min-free-space --identity --scheduled --ping-url --metrics-dir --etcd-binary --metrics-file --store --deleted --cluster --at --at-revision --encryption-config' ;;
    doctor) words+=' --journal-dir --no-records --min-free-space --limit-upload --s3-sse --etcd-s3-sse --s3-sse-kms-key-id --etcd-s3-sse-kms-key-id --s3-storage-class --etcd-s3-storage-class --encrypt-to --include-keys --s3-lock --s3-lock-mode --append-only --endpoints --cacert --cert --key --user --password --insecure-skip-tls-verify --dial-timeout --command-timeout --idle-timeout --store' ;;
    inspect) words+=' --journal-dir --etcd-token -t --name --min-free-space --identity --store --deleted --cluster --at --at-revision --encryption-config --top' ;;
    get) words+=' --journal-dir --etcd-token -t --name --min-free-space --identity --store --deleted --cluster --at --at-revision --encryption-config --namespace -n --all-namespaces -A --selector --prefix --show-secrets --show-managed-fields --raw' ;;
    diff) words+=' --journal-dir --etcd-token -t --name --min-free-space --identity --store --deleted --cluster --at --at-revision --encryption-config --namespace -n --all-namespaces -A --selector --prefix --show-secrets --full --patch --exit-code' ;;
    history) words+=' --journal-dir --etcd-token -t --name --min-free-space --identity --store --deleted --cluster --at --encryption-config --namespace -n --all-namespaces -A --selector --from --to --prefix --show-secrets --full --patch --fetch-all' ;;
    serve) words+=' --journal-dir --etcd-token -t --name --min-free-space --identity --store --deleted --cluster --at --at-revision --encryption-config --write-kubeconfig' ;;
    recover) words+=' --journal-dir --etcd-token -t --name --min-free-space --identity --store --deleted --cluster --at --at-revision --encryption-config --namespace -n --all-namespaces -A --selector --exclude --dry-run --accept-unknown-fields --new-volumes --show-all --api-timeout --overwrite --before-deletion --with-status --to-namespace --export --show-secrets' ;;
    revert) words+=' --journal-dir --etcd-token -t --name --min-free-space --identity --from --to --from-revision --to-revision --namespace -n --all-namespaces -A --selector --exclude --yes --dry-run --accept-unknown-fields --new-volumes --show-all --api-timeout --store --deleted --cluster --encryption-config --manager --overwrite --delete-created --only --redo --show-secrets' ;;
    restore) words+=' --journal-dir --etcd-token -t --no-records --wait --name --min-free-space --identity --endpoints --cacert --cert --key --user --password --insecure-skip-tls-verify --dial-timeout --command-timeout --idle-timeout --rejoin --undo --resume --yes --dry-run --bump-revision --member --single-member --initial-cluster --wal-dir --no-service --service --etcd-version --accept-unreadable-secrets --store --deleted --cluster --at --at-revision' ;;
    download) words+=' --journal-dir --etcd-token -t --name --min-free-space --identity --to --keys --store --deleted --cluster --at --at-revision' ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}
complete -o default -F _etcd_snapshot etcd-snapshot
