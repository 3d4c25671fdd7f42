# What xixo needs of a Temporal server. The embedded one and the one in docker-compose.yml both get it from here.

# A model's lanes are priorities, of which Temporal has five unless it is told otherwise.
matching.priorityLevels:
  - value: 32
# Tenants take turns within a priority.
matching.enableFairness:
  - value: true
# With one partition, a backlog runs in exact priority order.
matching.numTaskqueueReadPartitions:
  - value: 1
matching.numTaskqueueWritePartitions:
  - value: 1
# Otherwise the server reports to Temporal's makers every day.
frontend.enableServerVersionCheck:
  - value: false
# The server's own cache holds finished runs for an hour, so its memory would grow with the size of a sync.
history.hostLevelCacheMaxSize:
  - value: 1000
