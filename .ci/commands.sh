# Every command once, and so every bundled library and asset. `try TEXT ARGS` runs the installed metacog, with no
# network, and expects it to succeed and to print the text. `start` does so for one that runs until it is stopped.
# Sourced by try_install.
trivia=(--where "task_family = 'trivia'")

try "Report:" scan fixtures/real_tools/logs/inspect/limits --store scanned
try "added" import table fixtures/tables/two_sheets.xlsx --sheet Results --outcome ok
try "two_sheets" log
try "" undo
try "added" import table fixtures/answers/answers.csv --confidence stated --outcome correct --task-family topic \
  --task-id question --model model --confidence token_probability
echo '{"type":"episode","episode_id":"e","task_family":"qa","decision_seam":"answer","control":"proceed"}' >events.jsonl
try "1 added" ingest events.jsonl
try "episode_id" review --next 1 --where "task_family = 'qa'"
try "miscalibrated" metrics
try "miscalibrated" sql "select verdict from metrics_by_source" --format csv
try "metrics_by_model" views
try "" export metrics_by_model --format xlsx --out tables
test -s tables/metrics_by_model.xlsx
try "" fit "${trivia[@]}" --out monitor.json
try "" apply monitor.json
try "" sample --n 10 "${trivia[@]}" --out labels.csv
try "" estimate "${trivia[@]}" --signal stated
try "large-toy" rank
try "success_verdict" compare models
try "" drift
try "" policies
try "trivia" thresholds
try "" benefit
try "task_family" gate example
try "report.html" report --out report
grep -q "<svg" report/report.html
try "m_ratio" bench --trials 100 --format json
try "m_ratio" metad --counts fixtures/bench/counts.json --format json
try "1 of 1" run fixtures/tasks/open-ticket.json --scripted fixtures/scripted_model.json --out runs
try "class" silence runs
mkdir audited && echo "# A [link](#a-link)" >audited/README.md && git init -q audited
echo '{ "version": 1 }' >audited/.metacog-audit.json
try "secrets" audit audited
try "" review --budget 5 "${trivia[@]}"
start "Watching" watch fixtures/real_agents/logs/codex --store watched
try "added" import auto fixtures/transcripts/harbor/converted --store shown
try "Timeline" show converted --store shown
start "http://127.0.0.1:" review "${trivia[@]}"
try "" verify
try "episode_id" schema
