# Usage: count.py LOG_FOLDER SCORERS. Prints how many samples of the latest log have full marks from every scorer.
import sys

from inspect_ai.log import list_eval_logs, read_eval_log_sample_summaries

latest = list_eval_logs(sys.argv[1])[0]
marks = [sum(score.value for score in (sample.scores or {}).values()) for sample in read_eval_log_sample_summaries(latest)]
print(marks.count(int(sys.argv[2])))
