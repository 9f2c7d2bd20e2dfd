import type { Field, State } from "../task.js";

/**
 * The names that trackers give each column, the most telling first. Case, accents, spaces and punctuation
 * don't count, so "Created At" also covers created_at and createdAt. A dotted name is a path in JSON.
 */
export const HEADERS: Record<Field, string> = {
  id: `Issue key, Work item key, Key, identifier, Clé de ticket, Clé, Clave de incidencia, Clave de la incidencia,
    Clave de actividad, Clave, Chave da item, Chave do item, Chave da ocorrência, Chave do problema, Chave do ticket, Chave,
    Vorgangsschlüssel, Schlüssel, Chiave ticket, Chiave del ticket, Chiave, Issuecode, Sleutel, Klucz zgłoszenia, Klucz,
    Ключ задачи, Ключ проблемы, Ключ запроса, Ключ, 问题关键字, 事务密钥, 事务关键字, 问题键, 議題索引鍵, 課題キー, キー, 이슈 키, 키,
    number, Issue number, IID, #, Task ID, Work Item ID, Bug ID, Ticket ID, Ticket, Work order ID, ID, Issue ID, gid,
    fields.System.Id, Work order, Order ID,
    编号, Bug编号, 任务编号, 需求编号, 工单编号, 工单号, 缺陷ID, 需求ID, 任务ID, 編號, Bug編號, 关键字, No, 序号`,
  title: `Summary, Title, Subject, fields.summary, fields.System.Title, Task name, Bug title, Issue title, Name, Task,
    Title 1, Title 2, Title 3, Title 4, Title 5, Résumé, Sujet, Titre, Resumen, Asunto, Título, Resumo, Assunto,
    Zusammenfassung, Thema, Titel, Riepilogo, Oggetto, Titolo, Samenvatting, Onderwerp, Podsumowanie, Temat, Тема, Резюме,
    Название, 标题, 任务名称, Bug标题, 缺陷标题, 需求名称, 需求标题, 研发需求名称, 任务标题, 工单标题, 概要, 摘要, 主题, 名称, 任务, 標題, 主旨,
    任務名稱, Bug標題, 需求名稱,
    題名, 要約, 件名, タイトル, 요약, 제목`,
  status: `Section/Column, Status, status.name, fields.status.name, fields.System.State, state.name, State,
    Issue status, Task status, Bug status, Current status, memberships.section.name, État, Statut, Estado, Situação,
    Zustand, Stato, Stan, Статус, Состояние, 状态, Bug状态, 任务状态, 当前状态, 需求状态, 缺陷状态, 工单状态, 狀態, 任務狀態,
    Bug狀態, 當前狀態, ステータス, 状態, 상태`,
  category: `Status Category, fields.status.statusCategory.key, fields.status.statusCategory.name, state.type,
    State Category, Catégorie d'état, Categoría de estado, Categoria do status, Categoria de status, Statuskategorie,
    Categoria stato, Categoria di stato, Statuscategorie, Kategoria statusu, Категория статуса, 状态类别, 状态分类, 狀態類別,
    ステータスカテゴリ, ステータスカテゴリー, 상태 범주, State`,
  resolution: `Resolution, fields.resolution.name, resolution.name, State reason, Resolved Reason, Closed Reason, Reason,
    fields.System.Reason, Resolución, Resolução, Lösung, Risoluzione, Oplossing, Rozwiązanie, Решение, Резолюция, 解决方案,
    解决结果, 解决方法, 关闭原因, 解決方案, 關閉原因, 解決状況, 解決策, 해결, 해결책`,
  assignee: `Assignees.login, Assignees.nodes.login, Assignees.name, Assignee, Assignees, Assigned To, assignee.login,
    assignee.name, assignee.displayName, assigned_to.name, fields.assignee.displayName, fields.assignee.name,
    fields.System.AssignedTo.displayName, fields.System.AssignedTo, Owner, Personne assignée, Assigné à, Responsable,
    Persona asignada, Asignado a, Responsável, Atribuído para, Atribuído a, Zugewiesene Person, Bearbeiter, Zugewiesen an,
    Assegnatario, Assegnato a, Uitvoerder, Toegewezen aan, Osoba przypisana, Przypisany do, Исполнитель, Назначена,
    处理人, 当前处理人, 经办人, 指派给, 负责人, 执行者, 执行人, 解决者, 由谁完成, 完成者, 受託人, 被分派者, 負責人, 指派給,
    由誰完成, Finished By, 担当者, 담당자`,
  priority: `priorityLabel, Priority, priority.name, fields.priority.name, fields.Microsoft.VSTS.Common.Priority, Priorité,
    Prioridad, Prioridade, Priorität, Priorità, Prioriteit, Priorytet, Приоритет, 优先级, 優先級, 優先權, 優先順序, 優先度, 우선 순위,
    Urgency, 紧急程度`,
  type: `Required skill, Required skills, Skill, Skills, Trade, 所需技能, 技能, 工种, Issue Type,
    Work Item Type, Work type, Tracker, tracker.name, fields.issuetype.name, fields.System.WorkItemType,
    issueType.name, type.name, Type, Type de ticket, Tipo de Incidencia, Tipo de item, Tipo, Vorgangstyp, Tipo ticket,
    Тип задачи, Трекер, 问题类型, 事务类型, 任务类型, Bug类型, 跟踪, 类型, 課題タイプ, トラッカー, 이슈 유형, 工单类型, 追蹤標籤,
    유형, Typ zagadnienia, Kind, Category`,
  labels: `Labels, labels.name, labels.nodes.name, fields.labels, Tags, tags.name, fields.System.Tags, Étiquettes, Etiquetas,
    Rótulos, Categorias, Stichwörter, Etichette, Etykiety, Метки, 标签, 標籤, ラベル, 레이블`,
  flagged: `Custom field (Flagged), Benutzerdefinierte Felder (Flagged), Campo personalizado (Flagged),
    Champs personnalisés (Flagged), 自定义字段 (Flagged), Flagged, Blocked, fields.Microsoft.VSTS.CMMI.Blocked`,
  url: "html_url, web_url, permalink_url, URL, Link, Issue URL, 链接, self",
  created: `Created, Created At, Created Date, Created On, Date created, Creation date, Created time, Create date, Opened,
    Opened Date, Opened At, fields.created, fields.System.CreatedDate, Création, Créé, Créée, Date de création, Creada, Creado,
    Fecha de creación, Criado, Criado(a), Criado em, Data de criação, Erstellt, Angelegt, Erstellt am, Creato, Creati,
    Data di creazione, Aangemaakt, Aangemaakt op, Gemaakt, Utworzono, Data utworzenia, Создано, Создан, Создана, Дата создания,
    创建时间, 创建日期, 创建于, 已创建, 创建, 建立日期, 建立於, 建立時間, 已建立, 創建日期, 作成日, 作成日時, 登録日, 만듦, 생성일, 등록`,
  updated: `Updated, Updated At, Updated On, Updated Date, Last updated, Last Modified, Modified, Modified At, Date modified,
    Changed Date, Last edited date, Edited Date, fields.updated, fields.System.ChangedDate, Mise à jour, Mis-à-jour, Actualizada,
    Actualizado, Atualizado(a), Atualizado, Alterado em, Alterado, Laatst gewijzigd op,
    Aktualisiert, Aggiornato, Bijgewerkt, Zaktualizowano,
    Data modyfikacji, Обновлено, Обновлен, 最后修改时间, 最后修改日期, 最後修改日期, 修改日期, 修改时间, 更新时间, 更新日期, 更新于, 已更新, 更新,
    更新於, 更新日, 更新日時, 업데이트, 변경일, 변경`,
  started: "Started, Started At",
  finished: `Resolved, finished, Actual End, Finished Date,
    Completed At, Completed, Closed At, Closed Date, Closed, Closed On, Resolved At, Resolved Date,
    Resolved On, Resolution date, Completed Date, Completed On, Completion date, Finished At, Date closed,
    Date completed, Date resolved,
    Done At, Done date, fields.resolutiondate, fields.Microsoft.VSTS.Common.ClosedDate,
    fields.Microsoft.VSTS.Common.ResolvedDate, Résolu, Résolue, Fermé, Resuelta, Resuelto, Cerrada, Resolvido, Resolvido(a), Concluído,
    Fechado,
    Erledigt, Gelöst, Geschlossen am, Risolto, Risolti, Chiuso, Opgelost, Gesloten, Rozwiązane, Rozwiązano, Data zamknięcia,
    Решено, Дата решения, Закрыта, 完成时间, 解决日期, 解决时间, 实际完成, 实际完成时间, 完成日期, 已解决, 关闭时间, 关闭日期, 结束日期, 关闭于,
    已解決, 解決日期, 完成時間, 實際完成, 關閉時間, 結束日期, 解決日, 解決済み, 終了日, 完了日, 해결됨, 해결일, 완료일`,
  cancelled:
    "Canceled, Cancelled, Canceled At, Cancelled At, Canceled Date, Cancelled Date, 取消时间, 取消時間, 拒绝时间",
  categoryChanged: `Status Category Changed, fields.statuscategorychangedate, State Change Date,
    fields.Microsoft.VSTS.Common.StateChangeDate, Catégorie d'état modifiée, Categoría de estado cambiada,
    Categoria do status alterada, Statuskategorie geändert, Categoria stato modificata, Statuscategorie gewijzigd,
    Zmieniono kategorię statusu, Категория статуса изменена, 状态类别已更改, ステータスカテゴリの変更, 상태 범주 변경됨`,
  due: `Due date, Due, Due On, Due At, Deadline, Target Date, fields.duedate, fields.Microsoft.VSTS.Scheduling.DueDate,
    fields.Microsoft.VSTS.Scheduling.TargetDate, milestone.due_on, Date d'échéance, Échéance, Fecha de vencimiento, Fecha fin,
    Fecha límite, Data limite, Data prevista, Data de entrega, Data de fim, Verwachte einddatum,
    Fälligkeitsdatum, Abgabedatum, Data di scadenza, Scadenza,
    Vervaldatum, Termin, Data oddania, Срок исполнения, Срок завершения, Срок, 截止日期, 截止时间, 到期日, 计划完成日期, 预计结束,
    预计结束时间, 完成期限, 解决期限, 期日, 期限, 期限日, 기한, 완료기한`,
  description: `Description, body, Notes, fields.description, fields.System.Description, Descripción, Descrição, Beschreibung,
    Descrizione, Beschrijving, Opis, Описание, 描述, 任务描述, 详细描述, 重现步骤, 説明, 설명, Details, Text, 内容`,
};

/** What sets a tracker apart from the usual rules. It is known by having all the columns of `signature`. */
export interface Dialect {
  signature: string;
  /** Columns whose names mislead. */
  ignore?: string;
  /** Columns that hold another field than their names do elsewhere. */
  columns?: Partial<Record<Field, string>>;
  /** Statuses that mean something else than they do elsewhere. */
  statuses?: Partial<Record<State, string>>;
  /** Elsewhere a comma can be part of a name, as in "Family, Given". */
  commasBetweenPeople?: true;
  /** "done": a completion date makes a task done. "both": the lack of one also makes it open. */
  datesDecide?: "done" | "both";
  /** The most rows that the tracker puts in one export, unless it is told otherwise. */
  cutsAt?: number;
}

/** An export can match several. */
export const DIALECTS: Dialect[] = [
  // Asana, as CSV and as JSON. Its Status is a custom field, often the task's health.
  { signature: "Section/Column, Completed At", ignore: "Status", datesDecide: "both" },
  { signature: "Task ID, Completed At, Last Modified, Parent task", datesDecide: "both" },
  { signature: "gid, completed_at", ignore: "completed", datesDecide: "both" },
  // Linear lets a team name its statuses, and clears these dates when a task is reopened.
  { signature: "Started, Completed, Canceled", datesDecide: "done" },
  // Jira.
  { signature: "Issue key, Issue id", cutsAt: 1000 },
  { signature: "Clé de ticket", cutsAt: 1000 },
  { signature: "Clave de incidencia", cutsAt: 1000 },
  { signature: "Chave da item", cutsAt: 1000 },
  { signature: "Vorgangsschlüssel", cutsAt: 1000 },
  { signature: "问题关键字", cutsAt: 1000 },
  { signature: "課題キー", cutsAt: 1000 },
  // GitHub's API and the gh command.
  { signature: "number, title, state, created_at", cutsAt: 30 },
  // GitLab.
  { signature: "Assignee, Assignee Username", commasBetweenPeople: true },
  // Redmine. In Traditional Chinese it calls the due date "completion date".
  { signature: "#", cutsAt: 500 },
  { signature: "#, 主旨", columns: { due: "完成日期" } },
  // ZenTao in English.
  { signature: "Finished By, Closed Reason", statuses: { todo: "Waiting" } },
];

/** What exports write in a cell that has no name or date to give. ZenTao assigns a closed task to "Closed". */
export const NOTHING = "-, --, —, {}, [], None, null, nil, N/A, NaN, NaT, undefined, true, false, 无, 空, なし";
export const NOBODY = `${NOTHING}, Unassigned, Nobody, No assignee, Closed, Non assigné, Non attribué, Sin asignar,
  Não atribuído, Nicht zugewiesen, 未分配, 未指派, 未割り当て`;
