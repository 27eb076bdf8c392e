rule_files: [../../deploy/alerts.yml]
tests:
  - name: a short outage pages nobody, and a lasting one does
    interval: 1m
    input_series:
      - { series: 'wallet_database_up{job="wallet-api"}', values: "1 0 0 0 1 1 0x10" }
    alert_rule_test:
      - { eval_time: 3m, alertname: WalletDatabaseDown, exp_alerts: [] }
      - eval_time: 12m
        alertname: WalletDatabaseDown
        exp_alerts:
          - exp_labels: { severity: page, job: wallet-api }
            exp_annotations: { summary: wallet-api cannot read its database }
  - name: old data pages only when it is not catching up
    interval: 1m
    input_series:
      - { series: 'wallet_lag_seconds{job="wallet-api",instance="catching-up"}', values: "900000-5000x40" }
      - { series: 'wallet_lag_seconds{job="wallet-api",instance="stuck"}', values: "60+60x40" }
    alert_rule_test:
      - eval_time: 30m
        alertname: WalletHistoryStale
        exp_alerts:
          - exp_labels: { severity: page, job: wallet-api, instance: stuck }
            exp_annotations: { summary: "The API's data is old, and is not catching up" }
  - name: requests that take 0.25 to 0.5 s are not slow
    interval: 1m
    input_series:
      - { series: 'wallet_api_request_seconds_bucket{le="0.25"}', values: "0+900x30" }
      - { series: 'wallet_api_request_seconds_bucket{le="0.5"}', values: "0+1000x30" }
      - { series: 'wallet_api_request_seconds_bucket{le="1"}', values: "0+1000x30" }
      - { series: 'wallet_api_request_seconds_bucket{le="+Inf"}', values: "0+1000x30" }
    alert_rule_test:
      - { eval_time: 25m, alertname: WalletApiSlow, exp_alerts: [] }
  - name: two requests in a hundred over half a second are
    interval: 1m
    input_series:
      - { series: 'wallet_api_request_seconds_bucket{le="0.5"}', values: "0+980x30" }
      - { series: 'wallet_api_request_seconds_bucket{le="1"}', values: "0+1000x30" }
      - { series: 'wallet_api_request_seconds_bucket{le="+Inf"}', values: "0+1000x30" }
    alert_rule_test:
      - eval_time: 25m
        alertname: WalletApiSlow
        exp_alerts:
          - exp_labels: { severity: ticket }
            exp_annotations: { summary: One request in a hundred takes over half a second }
  - name: a ledger that is stuck is behind, but not one that is being built, keeps up or is turned off
    interval: 1m
    input_series:
      - { series: 'wallet_ledger_lag_blocks{instance="stuck"}', values: "300+20x60" }
      - { series: 'wallet_ledger_enabled{instance="stuck"}', values: "1x60" }
      - { series: 'wallet_ledger_lag_blocks{instance="building"}', values: "9000000-6000x60" }
      - { series: 'wallet_ledger_enabled{instance="building"}', values: "1x60" }
      - { series: 'wallet_ledger_lag_blocks{instance="keeping-up"}', values: "1x60" }
      - { series: 'wallet_ledger_enabled{instance="keeping-up"}', values: "1x60" }
      - { series: 'wallet_ledger_lag_blocks{instance="off"}', values: "300+20x60" }
      - { series: 'wallet_ledger_enabled{instance="off"}', values: "0x60" }
    alert_rule_test:
      - { eval_time: 20m, alertname: WalletLedgerBehind, exp_alerts: [] }
      - eval_time: 50m
        alertname: WalletLedgerBehind
        exp_alerts:
          - exp_labels: { severity: ticket, instance: stuck }
            exp_annotations: { summary: "The ledger is behind the stored blocks, and is not catching up" }
