# Scrapes the ports that compose.yaml publishes on loopback.
global:
  scrape_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: wallet-indexer
    static_configs: [{ targets: ["127.0.0.1:9464"] }]
  - job_name: wallet-api
    static_configs: [{ targets: ["127.0.0.1:9465"] }]
  - job_name: wallet-backfill
    static_configs: [{ targets: ["127.0.0.1:9466"] }]
