/** The stock that practice documents are made of. */
const list = (text: string): string[] => text.trim().split(/\s*[|\n]\s*/);

export const PRODUCTS = list(
  'Parcel desk | Kiln | Ferry timetable | billing service | mobile app | Seedbank | checkout | API gateway | Ledgerly | admin panel',
);

export const FAULTS = list(`
  Search ignores accents | Logout leaves the cookie | The export stops after one page | Totals are rounded twice | Webhooks are not signed
  Avatar is upside down on phones | Retry storm after a restart | Cache never expires | Token appears in the debug log | Menu flickers on hover
  Dates show in the server's zone | Upload accepts any file type | Missing index on orders | Wrong default port | Race in the uploader
  Labels overlap the legend | Password reset link lives for ever | Queue grows without a bound | Spinner stays after an error | Weak hashing
  Open redirect | Slow start | Tab order | Unused flag | Clock skew | Verbose errors | Stale prices in the basket | Print cuts the last column
  \`loadUser()\` hides failures | Ticket numbers repeat after midnight | The invoice shows last year's address | Contrast of the hint text is 2:1
  No limit on login attempts | Sorting by size puts 10 before 9 | Drafts disappear when two tabs are open | Emails go out twice on Fridays
  Pool too small | Button overlaps the footer | Map pins drift at high zoom | SQL built from request text | Timer loses a second each hour
  Wrong cart summary | Background sync | Error page | Logs are too loud | Checkout steps
  Dark mode | Bulk editing | Keyboard shortcuts for the list | Export as PDF | Bigger font | Calendar sync | Two-factor login`);

/** Titles as the maintainers of a library write them. */
export const TERSE = list(`
  Proxy handling on 32-bit systems | Large files over HTTP/2 | \`--resume\` and compressed output | Static linking with the old toolchain | IPv6 zone names
  Timeouts during a handshake | Certificates from the system store | Unicode paths on Windows | Keep-alive after a redirect | Build with a vendored zlib
  Slow name lookups | Locale and case folding | Reuse of idle connections | Uploads of unknown size | Signals in threaded programs | Tests with a firewall`);

/** Words of no one topic. Some are those of sections' names. */
export const WORDS = list(`
  lid | door | shelf | widget | ovi | hylly | kansi | uuni | savi | tuli | fault | thing | about | what | went | wrong | with | text | first | second | from | the | in | on
  action | shared | run | held | once | cone | cooling | cracks | blue | late | kept | page | order | test | note | plan | user | file | x | y`);

export const TASKS = list(`
  Add a smoke test for the importer | Rotate the signing keys | Write the upgrade note | Alert on disk use | Book the room | Send the figures to finance
  Move the cron job to the new host | Document the rollback | Ask legal about the licence | Drop support for the old API | Limit retries to five
  Practise a restore every quarter | Split the settings page | Update the status page template | Call the bank | Reindex nightly | Pin the base image
  The secretary will circulate the draft | Support to collect three examples | Design will redraw the empty state | Page the owner when lag passes a minute`);

export const DETAILS = list(`
  It happens on every second try. | Nothing checks the value first. | The page then needs a reload. | This affects large accounts only. | Guard it, and add a test.
  Users see an empty list. | The handler returns before the write ends. | It should come from the settings. | We saw it twice last week. | Use one query for all rows.
  A visitor can read another person's order. | That takes about a minute. | People ask for it often. | Keep the last copy on the device. | Only in Safari.
  The old value is kept until the process ends, so a change of plan has no effect for hours.`);

export const FACTS = list(`
  The order service | The nightly job | Node.js 20 and PostgreSQL 16 | Lines read: 4,200 | Coverage: 71% | Files: 38 | Read every handler | Ran the test suite
  Desktop and phone layouts | The payment flow | Static analysis, then reading by hand | Commit 4f2a9c1 | High: data can be lost | Low: cosmetic | Two days in March
  The public pages | The mail templates | Compared both reports | Counted the rows again | The import script`);

export const PRAISE = list(`
  Clear module layout | Good test coverage of the parser | Errors are handled consistently | Secrets come from the environment | Queries are parameterised
  Readable names | The build is quick | Login works | Pages load fast | Pairing helped a lot | Inputs are properly validated | The cart opens`);

export const TALK = list(`
  We keep the old plan until May | Sales were up on last month | The demo went well | Two candidates are left | Agreed to wait for the audit
  The release moves to Thursday | Everyone liked the second design | Costs are as expected | The supplier has answered`);

export const EVENTS = list(
  '09:02 the deploy starts | 09:10 first alert | 09:25 we roll back | 10:40 queues are empty again | 14:05 UTC errors begin | 14:30 fixed',
);
export const PLACES = list(
  'src/cart.ts | api/users.py | lib/mail.rb | cmd/serve.go | web/App.tsx | db/schema.sql',
);

export const NAMES = {
  review: list(
    'review | audit | code review | security audit | design review | test pass | QA round | notes | small points | feedback | bugs | known issues | backlog',
  ),
  context: list(`
    Scope | Method | Overview | Summary | Executive summary | Background | What was examined | Files reviewed | Approach | Architecture | Tech stack | Metrics
    Statistics | By the numbers | Scores | Severity legend | How to read this | Tools used | Test setup | Devices | Pages visited | References | Threat model | Coverage
    Areas covered | Assumptions | Out of scope | Conclusion | Verdict | Key figures | What we checked | Platforms tested`),
  praise: list(
    "Strengths | What works | What looks good | Positive observations | Done well | Passed checks | Highlights | Good parts | Verified | No issues found | Fixed | What's working",
  ),
  findings: list(`
    Findings | Issues | Problems | Bugs | Issues found | Detailed findings | Open issues | Concerns | What needs work | Defects | Remaining problems | Weaknesses
    Things to fix | Areas for improvement | Suggestions | Known limitations | Unresolved bugs | Gaps | Nits | Feature requests`),
  severity: list(
    'Critical | High | Medium | Low | Blockers | Major | Minor | P1 | P2 | High priority | Low priority | Critical issues | Must fix | Should fix | Nice to have',
  ),
  topic: list(`
    Front end | Back end | Billing | Security | Performance | Accessibility | Navigation | Onboarding | iOS | Web | Database | Checkout flow | Getting around
    Signing in | Error handling | Build and deploy | Reading on a phone | Tests | Documentation | Tablet | Before the first release`),
  recap: list(`
    Priorities | Recommended order | Action plan | Next steps | Top three | Summary of findings | Quick wins | Action items | What to do first | Recommendations
    Fix order | Roadmap | Checklist | In short | Suggested first steps | Most urgent actions | Action items by priority | The first few tasks | Immediate follow-ups`),
  actions: list(
    'Action items | Actions | Next steps | Follow-ups | To do | Tasks | Corrective actions | Prevention | Follow-up work | For next week | Open tasks',
  ),
  meeting: list(
    'Weekly sync | Team meeting | Minutes | Stand-up | Retro | Planning call | Board meeting | Sprint review',
  ),
  talk: list(
    'Agenda | Discussion | Decisions | Updates | Budget | Hiring | Announcements | Notes | Went well | Status | Any other business',
  ),
  seen: list('Bugs | Bugs found | Problems reported | Issues from testing | New bugs | Defects seen today'),
  incident: list(
    'Summary | Impact | Root cause | Detection | Resolution | What went well | What went wrong | Lessons learned | Contributing factors | Where we got lucky',
  ),
  report: list(`
    Summary | Description | Problem | Expected | Actual | Expected behavior | Environment | Root cause | Impact | Workaround | Suggested fix | Logs | Notes
    What people see | Components affected | Why this happens | How to confirm | My guess | What I tried | Context | Evidence | Related code | Acceptance criteria
    Options | Who is affected | Where it comes from | Investigation`),
  steps: list('Steps to reproduce | Steps | To reproduce | Repro'),
};
