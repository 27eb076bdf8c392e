# Each alert waits long enough for the service to mend the fault itself. docs/runbook.md says what to do about each.
groups:
  - name: blurt-wallet-indexer
    rules:
      - alert: WalletServiceDown
        expr: up{job=~"wallet-indexer|wallet-api"} == 0
        for: 5m
        labels: { severity: page }
        annotations: { summary: "{{ $labels.job }} does not answer" }
      - alert: WalletDatabaseDown
        expr: wallet_database_up == 0
        for: 5m
        labels: { severity: page }
        annotations: { summary: "{{ $labels.job }} cannot read its database" }
      - alert: WalletIndexerStalled
        expr: wallet_stalled_seconds > 300
        labels: { severity: page }
        annotations: { summary: "The tail has got nowhere for five minutes" }
      - alert: WalletHistoryStale
        expr: wallet_lag_seconds{job="wallet-api"} > 600 and deriv(wallet_lag_seconds{job="wallet-api"}[10m]) >= 0
        for: 10m
        labels: { severity: page }
        annotations: { summary: "The API's data is old, and is not catching up" }
      - alert: WalletApiFailing
        expr: >-
          sum(rate(wallet_api_requests_total{outcome=~"internal|timeout"}[5m]))
          / sum(rate(wallet_api_requests_total[5m])) > 0.05
        for: 10m
        labels: { severity: page }
        annotations: { summary: "More than 5% of requests fail" }
      - alert: WalletApiShedding
        expr: sum(rate(wallet_api_requests_total{outcome="busy"}[5m])) / sum(rate(wallet_api_requests_total[5m])) > 0.05
        for: 15m
        labels: { severity: ticket }
        annotations: { summary: "More than 5% of requests get server busy" }
      - alert: WalletApiSlow
        expr: histogram_quantile(0.99, sum by (le) (rate(wallet_api_request_seconds_bucket[5m]))) > 0.5
        for: 15m
        labels: { severity: ticket }
        annotations: { summary: "One request in a hundred takes over half a second" }
      - alert: WalletHistoryHasGaps
        expr: wallet_missing_blocks{job="wallet-indexer"} > 0 and delta(wallet_missing_blocks{job="wallet-indexer"}[1h]) >= 0
        for: 1h
        labels: { severity: ticket }
        annotations: { summary: "Blocks are missing, and no backfill is loading them" }
      - alert: WalletLedgerBehind
        expr: wallet_ledger_lag_blocks > 200 and delta(wallet_ledger_lag_blocks[15m]) >= 0 and wallet_ledger_enabled == 1
        for: 30m
        labels: { severity: ticket }
        annotations: { summary: "The ledger is behind the stored blocks, and is not catching up" }
      - alert: WalletNodeUntrustworthy
        expr: increase(wallet_node_faults_total{kind=~"filtering|other-chain|undecodable"}[15m]) > 0
        labels: { severity: ticket }
        annotations: { summary: "Node {{ $labels.node }} sends wrong data ({{ $labels.kind }})" }
      - alert: WalletBlocksRepaired
        expr: increase(wallet_repaired_blocks_total{job="wallet-indexer"}[1h]) > 0
        labels: { severity: ticket }
        annotations: { summary: "An audit found stored blocks that were wrong" }
