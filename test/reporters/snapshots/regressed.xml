<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="plumbline" tests="3" failures="2" errors="0">
<testsuite name="support" tests="3" failures="2" errors="0" skipped="0">
<properties>
<property name="run" value="0123456789ab"/>
<property name="status" value="failed"/>
<property name="samples" value="200"/>
<property name="trials" value="200"/>
<property name="errored" value="0"/>
<property name="short.mean" value="1"/>
<property name="short.lower" value="0.9811"/>
<property name="short.upper" value="1"/>
<property name="short.scored" value="200"/>
<property name="short.ignored" value="0"/>
<property name="short.errored" value="0"/>
<property name="polite.mean" value="0.975"/>
<property name="polite.lower" value="0.9428"/>
<property name="polite.upper" value="0.9892"/>
<property name="polite.scored" value="200"/>
<property name="polite.ignored" value="0"/>
<property name="polite.errored" value="0"/>
<property name="correct.mean" value="0.76"/>
<property name="correct.lower" value="0.6962"/>
<property name="correct.upper" value="0.8139"/>
<property name="correct.scored" value="200"/>
<property name="correct.ignored" value="0"/>
<property name="correct.errored" value="0"/>
</properties>
<testcase name="correct mean ≥ 0.85" classname="support"><failure message="Expected correct mean ≥ 0.85, and got 76.0%, below 85.0%">Expected correct mean ≥ 0.85, and got 76.0%, below 85.0%
33 samples regressed against the baseline
  All 33 now answer: Soon.
  order-6
    input     When is order 6 refunded?
    before    It arrives in 3 days.
    after     Soon.
    expected  3 days
    • correct failed: gives no date
  plumbline show 0123456789ab --regressed
Changed
  prompt.md
      Be polite.
    - Always give the date.
    + Be as brief as you can.
      Never promise more than the policy allows.
correct: mean 76.0%, 95% interval 69.6% to 81.4%, 200 scored, 0 ignored, 0 errored
See the whole run: plumbline report .plumbline/runs/0123456789ab.jsonl</failure></testcase>
<testcase name="correct has no significant regression" classname="support"><failure message="Expected correct has no significant regression, and got -16.5 pts (significantly worse (p = 2.3e-10); worse by up to 22.3 pts is not ruled out)">Expected correct has no significant regression, and got -16.5 pts (significantly worse (p = 2.3e-10); worse by up to 22.3 pts is not ruled out)
33 samples regressed against the baseline
  All 33 now answer: Soon.
  order-6
    input     When is order 6 refunded?
    before    It arrives in 3 days.
    after     Soon.
    expected  3 days
    • correct failed: gives no date
  plumbline show 0123456789ab --regressed
Changed
  prompt.md
      Be polite.
    - Always give the date.
    + Be as brief as you can.
      Never promise more than the policy allows.
correct: mean 76.0%, 95% interval 69.6% to 81.4%, 200 scored, 0 ignored, 0 errored
See the whole run: plumbline report .plumbline/runs/0123456789ab.jsonl</failure></testcase>
<testcase name="polite mean ≥ 0.9" classname="support"/>
<system-out>FAILED  support
        2 of 3 gates failed · 200 samples · 1 ms

Gates
  ✗ correct mean ≥ 0.85                    76.0%, below 85.0%
  ✗ correct has no significant regression  -16.5 pts
      significantly worse (p = 2.3e-10); worse by up to 22.3 pts is not ruled out
  ✓ polite mean ≥ 0.9                      97.5%

33 samples regressed against the baseline
  All 33 now answer: Soon.
  order-6
    input     When is order 6 refunded?
    before    It arrives in 3 days.
    after     Soon.
    expected  3 days
    • correct failed: gives no date
  plumbline show 0123456789ab --regressed

Changed
  prompt.md
      Be polite.
    - Always give the date.
    + Be as brief as you can.
      Never promise more than the policy allows.

Against the baseline (0123456789ab)  200 paired samples
           before  after     change  95% interval    verdict
  correct   92.5%  76.0%  -16.5 pts  -22.3 to -10.3  worse
    p = 2.3e-10 · adjusted 7e-10 · 33 regressed: order-6, order-12, order-18, …
  unchanged: polite, short

Metrics     mean  95% interval    scored  distribution
  correct  76.0%  69.6% to 81.4%     200  ████████··
  polite   97.5%  94.3% to 98.9%     200  █████████·
  short     100%  98.1% to 100%      200  ██████████

Warning: correct is significantly worse where channel is chat: 67.0% over 100 samples, against 85.0%
         for the rest. Read those trials, and guard them with a gate on slice({&quot;channel&quot;:&quot;chat&quot;}).

Latency  median 1 ms · p95 1 ms
Subject  200 calls · 200,000 tokens in, 40,000 out · $0.054 · gpt-4o-mini
Run      0123456789ab

</system-out>
</testsuite>
</testsuites>
