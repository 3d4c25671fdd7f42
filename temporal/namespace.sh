# Makes the namespace in TEMPORAL_NAMESPACE, which keeps histories for 30 days. xixo adds its search attributes itself.
set -eu

# A server opens its port before it is ready, and takes some seconds to learn of a new namespace.
for _ in $(seq 60); do
  if temporal workflow count > /dev/null 2>&1; then exit 0; fi
  temporal operator namespace describe > /dev/null 2>&1 || temporal operator namespace create --retention 30d || true
  sleep 2
done
echo "The namespace $TEMPORAL_NAMESPACE did not become usable." >&2
exit 1
