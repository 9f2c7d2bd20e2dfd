import type { Priority, State } from "../task.js";

/** Whole statuses and status categories, compared as headers are. */
export const STATUSES: Partial<Record<State, string>> = {
  todo: `To Do, Open, Opened, New, Backlog, Triage, Needs triage, Reopened, Reopen, Unstarted, Not started, Planned, Ready,
    Proposed, Approved, Accepted, Confirmed, Assigned, Selected for Development, Ready for Development, Ready for Dev, Draft,
    Icebox, Next, Up next, Idea, Wait, Incomplete, Sprint Backlog, Product Backlog,
    À faire, Nouveau, Ouvert, Ouverte, Rouvert, Por hacer, Tareas por hacer, Nueva, Nuevo, Abierta, Abierto, Pendiente, Reabierta,
    Itens Pendentes, Tarefas pendentes, A fazer, Para fazer, Pendente, Nova, Novo, Aberto, Aberta, Reaberto,
    Zu erledigen, Aufgaben, Offen, Neu, Erneut geöffnet, Da completare, Da fare, Nuovo, Aperto, Aperta, Te doen, Nog doen, Nieuw,
    Do zrobienia, Nowy, К выполнению, Сделать, Новая, Открыта, Открыт,
    新, 新建, 待办, 待处理, 未开始, 未完成, 未解决, 打开, 开放, 激活, 重新打开, 规划中, 草稿, 已计划, 已评审, 未開始, 待辦事項, 新建立, 新規, 未着手, 未対応, 해야 할 일, 할 일, 신규`,
  in_progress: `In Progress, indeterminate, Started, Doing, Active, Committed, WIP, Ongoing, Feedback, Design, Deploy, Staging,
    En cours, Revue en cours, En revue, Commentaire, Commenti, Terugkoppeling, Odpowiedź, Нужен отклик, 已回應, 의견,
    Em curso, En curso, En progreso, En proceso, En revisión, Comentarios,
    Em andamento, Em progresso, Em análise, Fazendo, In Arbeit, In Bearbeitung, Wird ausgeführt, In corso, In elaborazione,
    In uitvoering, Actief, W toku, W trakcie, В работе, В процессе, Обратная связь,
    进行中, 正在进行, 处理中, 接受/处理, 接受, 已接受, 实现中, 反馈, 已变更, 待验证, 待测试, 待验收, 待评审, 待发布, 待上线, 進行中, 實作中, 対応中, フィードバック, 진행 중, 진행`,
  blocked: `Blocked, On Hold, Hold, Impeded, Impediment, Stuck, Paused, Pause, Suspended, Waiting, Bloqué, Bloquée, En attente, En pause,
    Bloqueado, Bloqueada, En espera, Impedido, Em espera, Blockiert, Wartend, Bloccato, In attesa, Geblokkeerd, Zablokowane,
    Заблокировано, Приостановлена, 阻塞, 已阻塞, 阻塞中, 受阻, 挂起, 已挂起, 暂停, 已暂停, 搁置, 暫停, 已暫停, 保留, 保留中, 보류`,
  done: `Done, Closed, Resolved, Complete, Completed, Finished, Fixed, Verified, Released, Shipped, Delivered, Deployed, Merged,
    Terminé, Terminée, Terminé(e), Terminés, Fini, Fait, Fermé, Fermée, Résolu, Résolue, Listo, Hecho, Finalizada, Finalizado, Completado,
    Completada, Terminado, Resuelta, Resuelto, Cerrada, Cerrado, Itens concluídos, Concluído, Concluída, Feito, Resolvido, Resolvida,
    Fechado, Fechada, Fertig, Erledigt, Geschlossen, Gelöst, Abgeschlossen, Completato, Completata, Fatto, Risolto, Risolta,
    Chiuso, Chiusa, Gereed, Klaar, Opgelost, Gesloten, Gotowe, Zrobione, Rozwiązany, Zamknięty, Готово, Выполнено, Решена,
    Решено, Закрыта, Закрыт, Закрыто, 完成, 已完成, 已解决, 已验证, 已关闭, 关闭, 已实现, 已发布, 已上线, 已验收, 已结束, 已解決, 已關閉, 已結束,
    完了, 終了, 解決, 解決済み, クローズ, 완료, 해결, 해결됨, 닫힘`,
  cancelled: `Cancelled, Canceled, Cancel, Rejected, Declined, Removed, Duplicate, Duplicated, Won't Do, Won't Fix, Will not fix,
    Will not do, Not planned, Invalid, Obsolete, Abandoned, Withdrawn, Dropped, Discarded, Not a bug, Cannot Reproduce, Can't reproduce,
    Not reproducible, Not reproduce, Not to Resolve, No se corregirá,
    Annulé, Annulée, Rejeté, Rejetée, Abandonné, Doublon, Ne sera pas fait, Ne sera pas corrigé,
    Cancelado, Cancelada, Rechazada, Rechazado, Descartado, Descartada, Duplicado, Duplicada, No se hará, No se arreglará,
    Rejeitado, Rejeitada, Não será feito, Não vai ser feito, Não será corrigido, Abgebrochen, Abgewiesen, Abgelehnt, Verworfen, Storniert,
    Duplikat, Dublette, Wird nicht erledigt, Wird nicht gemacht, Wird nicht behoben, Annullato, Rifiutato, Duplicato, Geannuleerd, Afgewezen, Anulowane,
    Odrzucony, Отменено, Отменена, Отклонена, Отклонено, Дубликат, Не будет выполнено,
    已取消, 取消, 已拒绝, 拒绝, 不予解决, 不予处理, 不做, 不修复, 重复, 重复Bug, 重複Bug, 无效, 作废, 已作废, 已废弃, 无法重现, 无需解决, 已拒絕, 不予解決,
    却下, キャンセル, 中止, 重複, 対応しない, 취소, 취소됨, 거절, 중복`,
};

/** Categories that say only that a task isn't closed, so that its status can say more. */
export const JUST_OPEN = "Open, Opened";

/** These end a task without the work when they are its resolution, but not when they are its status. */
export const CANCELLING_RESOLUTIONS = `Incomplete, Cut, By design, As Designed, Works as designed, Working as intended,
  Works for me, Irreproducible, notrepro, Not a problem, Out of scope, Removed from the backlog, Impossible à reproduire,
  No se puede reproducir, Não é possível reproduzir, Nicht reproduzierbar, 设计如此, 設計如此, 无法复现, 無法重現, 再現不可,
  No reproducible, Nicht nachvollziehbar, Kein Fehler`;

/** A closed task with one of these was put off or passed on, not done. An open one is still open. */
export const SHELVING_RESOLUTIONS = `Postponed, Deferred, Later, External, Copied to Backlog, To story, Convert to Story,
  Transfer to Story, 延期, 延期处理, 延期處理, 延期解决, 挂起, 外部原因, 问题描述不准确, 需求变更, 已转需求, 转为需求, 转为研发需求,
  转为软件需求, 轉為需求, 已细分, 已細分`;

/** Parts of statuses that teams make up, tried in order. None means done: that is never guessed from a part. */
export const STATUS_HINTS: [State, RegExp][] = [
  ["blocked", /(?<!\bnot )\bblocked\b|\bon hold\b|阻塞|挂起/i],
  ["in_progress", /\bin (progress|dev|development|analysis)\b|\b(reviewing|testing|developing|doing)\b|中$/i],
  ["in_progress", /\b(in|under|for|awaiting|needs|code|peer|pending) (review|test|qa|uat|approval|release|deploy)/i],
  ["in_progress", /^(review|test|qa|uat|development|analysis)$/i],
  ["todo", /\b(backlog|to ?do)\b/i],
];

/** A bare number counts from 1, as in Linear, ZenTao and Azure DevOps; a P number counts from 0. */
export const PRIORITY_WORDS: Record<Priority, string> = {
  urgent: `Urgent, Highest, Blocker, Critical, Immediate, Emergency, P0, 1, Urgente, Immédiat, Critique, Bloquant, La plus élevée,
    Inmediata, Crítica, Crítico, Más alta, Muy alta, Imediata, Mais alta, Altíssima, Dringend, Sofort, Immediata, Onmiddellijk,
    Pilny, Natychmiastowy, 速, 急, Höchste, Kritisch, Срочный,
    Немедленный, Наивысший, Критический, 紧急, 最高, 立刻, 致命, 緊急, 急いで, 今すぐ, 긴급, 즉시`,
  high: "High, Major, P1, 2, Haut, Haute, Élevée, Alta, Alto, Hoch, Hoog, Wysoki, Высокий, 高, 重要, 高め, 높음",
  medium: `Medium, Middle, Normal, P2, 3, Moyen, Moyenne, Media, Medio, Normale, Mittel, Normaal, Średni, Normalny, Média,
    Средний, Нормальный, 中,
    普通, 一般, 正常, 通常, 보통`,
  low: `Low, Lowest, Minor, Trivial, Nice To Have, P3, P4, 4, 5, Bas, Basse, Faible, Baja, Baixa, Bassa, Niedrig, Laag, Niski,
    Низкий, 低, 最低, 无关紧要, 低め, 낮음`,
};

/** What a flag column holds for a blocked task. */
export const RAISED_FLAGS = "Impediment, Yes, true, Blocked, 是";
