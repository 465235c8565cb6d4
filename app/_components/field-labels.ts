/** The API's name for each field of a form, and what the pages call it. */
const LABELS = new Map(
  Object.entries({
    assignee: "Assignee",
    branch: "Branch",
    code: "Error number",
    commit: "Commit",
    currentPassword: "Current password",
    defaultBranch: "Default branch",
    email: "E-mail address",
    expires: "Last day",
    file: "File",
    findings: "Findings",
    function: "Function",
    kind: "Kind",
    library: "Library",
    name: "Name",
    newPassword: "New password",
    note: "Whom it is for",
    password: "Password",
    project: "Project",
    query: "Filters",
    reason: "Reason",
    record: "Record",
    repository: "Repository",
    requiredChecks: "Required checks",
    role: "Role",
    slug: "Name",
    target: "Target",
    text: "File",
    tool: "Tool",
    trackerUrl: "Tracker or upstream bug",
    tsan: "ThreadSanitizer line",
    webhookSecret: "Signing secret",
    webhookUrl: "Webhook URL",
  }),
);

/** A refusal names each field as the API does, as in `findings[0].id: …; reason: …`. A person knows it by its label. */
export function withLabels(refusal: string): string {
  return refusal.replace(/(?<=^|; )(\w+)[\w.[\]]*(?=: )/g, (path, field: string) => LABELS.get(field) ?? path);
}
