# Makes the namespace in TEMPORAL_NAMESPACE, which keeps histories for 30 days. xixo adds its search attributes itself.
set -eu

# Unlike the other commands, `create` does not read the variable.
ours="--namespace $TEMPORAL_NAMESPACE"

# A server opens its port before it is ready, and takes some seconds to learn of a new namespace.
for _ in $(seq 60); do
  if temporal workflow count $ours > /dev/null 2>&1; then exit 0; fi
  temporal operator namespace create $ours --retention 30d || true
  sleep 2
done
echo "The namespace $TEMPORAL_NAMESPACE did not become usable." >&2
exit 1
