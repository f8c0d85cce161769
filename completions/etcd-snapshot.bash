# Made by scripts/generate. Do not edit.
_etcd_snapshot() {
  local current=${COMP_WORDS[COMP_CWORD]} command='' pending='' words word
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    if [[ -n $pending ]]; then
      [[ $word == = ]] || pending=''
      continue
    fi
    case $word in
      --distro | --config | -c | --data-dir | -d | --node-name | --dir | --etcd-snapshot-dir | --etcd-token | -t | --etcd-server | -s | --etcd-manifest | --kubeconfig | --wait | --name | --snapshot-retention | --etcd-snapshot-retention | --min-free-space | --s3-endpoint | --etcd-s3-endpoint | --s3-endpoint-ca | --etcd-s3-endpoint-ca | --s3-access-key | --etcd-s3-access-key | --s3-secret-key | --etcd-s3-secret-key | --s3-session-token | --etcd-s3-session-token | --s3-bucket | --etcd-s3-bucket | --s3-bucket-lookup-type | --etcd-s3-bucket-lookup-type | --s3-region | --etcd-s3-region | --s3-folder | --etcd-s3-folder | --s3-proxy | --etcd-s3-proxy | --s3-config-secret | --etcd-s3-config-secret | --s3-timeout | --etcd-s3-timeout | --s3-retention | --etcd-s3-retention | --s3-retention-scope | --etcd-s3-retention-scope | --s3-sse | --etcd-s3-sse | --s3-sse-kms-key-id | --etcd-s3-sse-kms-key-id | --s3-storage-class | --etcd-s3-storage-class | --endpoints | --cacert | --cert | --key | --user | --password | --dial-timeout | --command-timeout | --idle-timeout | --output | -o | --log | -l | --keep-within | --keep-hourly | --keep-daily | --keep-weekly | --keep-monthly | --store | --to | --max-age | --metrics-file) pending=$word ;;
      -*) ;;
      *) command=${command:-$word} ;;
    esac
  done
  [[ $current != = ]] || current=''
  case $pending in
    '') words='--distro --config -c --data-dir -d --node-name --dir --etcd-snapshot-dir --etcd-token -t --etcd-server -s --etcd-manifest --kubeconfig --no-records --wait --name --snapshot-compress --etcd-snapshot-compress --snapshot-retention --etcd-snapshot-retention --min-free-space --s3 --etcd-s3 --s3-endpoint --etcd-s3-endpoint --s3-endpoint-ca --etcd-s3-endpoint-ca --s3-skip-ssl-verify --etcd-s3-skip-ssl-verify --s3-insecure --etcd-s3-insecure --s3-access-key --etcd-s3-access-key --s3-secret-key --etcd-s3-secret-key --s3-session-token --etcd-s3-session-token --s3-bucket --etcd-s3-bucket --s3-bucket-lookup-type --etcd-s3-bucket-lookup-type --s3-region --etcd-s3-region --s3-folder --etcd-s3-folder --s3-proxy --etcd-s3-proxy --s3-config-secret --etcd-s3-config-secret --s3-timeout --etcd-s3-timeout --s3-retention --etcd-s3-retention --s3-retention-scope --etcd-s3-retention-scope --s3-sse --etcd-s3-sse --s3-sse-kms-key-id --etcd-s3-sse-kms-key-id --s3-storage-class --etcd-s3-storage-class --endpoints --cacert --cert --key --user --password --insecure-skip-tls-verify --dial-timeout --command-timeout --idle-timeout --output -o --quiet -q --debug --log -l --alsologtostderr --help -h --version -v' ;;
    --distro) words='k3s rke2 kubeadm etcd' ;;
    --s3-bucket-lookup-type | --etcd-s3-bucket-lookup-type) words='auto dns path' ;;
    --s3-retention-scope | --etcd-s3-retention-scope) words='cluster node' ;;
    --s3-sse | --etcd-s3-sse) words='AES256 aws:kms aws:kms:dsse' ;;
    --output | -o) words='table json yaml' ;;
    --store) words='local s3' ;;
    *) return ;;
  esac
  [[ -n $pending ]] || case $command in
    '') [[ $current == -* ]] || words='save list prune delete upload reconcile verify download status doctor' ;;
    save) words+=' --prune --keep-within --keep-hourly --keep-daily --keep-weekly --keep-monthly' ;;
    list | ls | l) words+=' --store' ;;
    prune) words+=' --dry-run --keep-within --keep-hourly --keep-daily --keep-weekly --keep-monthly' ;;
    delete) words+=' --dry-run' ;;
    upload) words+=' --dry-run --keep-within --keep-hourly --keep-daily --keep-weekly --keep-monthly' ;;
    reconcile) words+=' --dry-run' ;;
    verify) words+=' --store' ;;
    download) words+=' --to --store' ;;
    status) words+=' --max-age --metrics-file --store' ;;
    doctor) words+=' ' ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}
complete -o default -F _etcd_snapshot etcd-snapshot
