#include "check/inquiry.h"

#include <stdlib.h>

#include "base/hash.h"
#include "call/access.h"

enum { REPORTER = 0 };

void *cs_inquiry_allocate(cs_inquiry *inquiry, size_t bytes)
{
    void *memory = calloc(1, bytes ? bytes : 1);
    if (cs_service_all(inquiry->service, memory != NULL))
        return memory;
    free(memory);
    inquiry->outcome.ruling = CS_TO_LIBRARY;
    inquiry->is_over = true;
    return NULL;
}

/* Few members have anything to say, and they speak in turn. */
static void collect_drafts(cs_inquiry *inquiry, cs_draft *draft)
{
    const int size = inquiry->team->size, self = inquiry->team->member;
    const bool speaks = json_array_size(json_object_get(draft->body, "ranks")) ||
                        json_array_size(json_object_get(draft->body, "details"));
    char *own = speaks && self != REPORTER ? json_dumps(draft->body, JSON_COMPACT) : NULL;
    for (int speaker = REPORTER; speaker < size;) {
        speaker = own && self > speaker ? self : size;
        cs_service_allreduce(inquiry->service, &speaker, 1, MPI_INT, MPI_MIN);
        if (speaker == size)
            break;
        int length = own ? (int)strlen(own) : 0;
        cs_service_bcast(inquiry->service, &length, sizeof length, speaker);
        char *text = cs_inquiry_allocate(inquiry, (size_t)length);
        if (!text)
            break;
        cs_service_bcast(inquiry->service, self == speaker ? own : text, (size_t)length, speaker);
        json_t *body = self == REPORTER ? json_loadb(text, (size_t)length, 0, NULL) : NULL;
        cs_draft_merge(draft, body);
        json_decref(body);
        free(text);
    }
    free(own);
}

void cs_inquiry_report(cs_inquiry *inquiry, cs_draft *draft)
{
    cs_outcome *outcome = &inquiry->outcome;
    collect_drafts(inquiry, draft);
    cs_filed *filed = NULL;
    struct {
        int is_error, ruling;
    } verdict = {0};
    if (inquiry->team->member == REPORTER) {
        verdict.is_error = cs_draft_is_error(draft);
        verdict.ruling = (int)cs_draft_file(draft, inquiry->call, &filed);
    }
    json_decref(draft->body);
    cs_service_bcast(inquiry->service, &verdict, sizeof verdict, REPORTER);
    if (filed && inquiry->findings < CS_MOST_FINDINGS)
        outcome->filed[inquiry->findings++] = filed;
    inquiry->is_over |= verdict.is_error;
    outcome->ruling = (cs_ruling)cs_max(outcome->ruling, verdict.ruling);
    outcome->code = draft->code;
    outcome->error_class = draft->error_class;
    outcome->codes |= 1U << draft->code;
}

static bool same_fault(const cs_statement *one, const cs_statement *other)
{
    return one->fault_code == other->fault_code && one->fault_class == other->fault_class;
}

/* Strikes the fault from the statements that it covers. False where none is left. */
static bool report_worst_fault(cs_inquiry *inquiry)
{
    cs_statement *statements = inquiry->statements;
    int worst = 0, alike = 0;
    for (int member = 1; member < inquiry->team->size; member++)
        if (statements[member].fault_severity > statements[worst].fault_severity)
            worst = member;
    if (statements[worst].fault_severity == CS_SEVERITY_OFF)
        return false;
    for (int member = worst + 1; member < inquiry->team->size; member++)
        alike += statements[member].fault_severity == statements[worst].fault_severity &&
                 same_fault(&statements[member], &statements[worst]);
    cs_draft draft =
        cs_draft_begin((cs_code)statements[worst].fault_code, (cs_severity)statements[worst].fault_severity);
    draft.error_class = statements[worst].fault_class;
    if (inquiry->team->member == worst) {
        cs_draft_fault(&draft, inquiry->call);
        if (alike)
            cs_draft_detail(&draft, "The same holds on %d more rank%s.", alike, cs_plural(alike));
    }
    cs_inquiry_report(inquiry, &draft);
    /* A suppression may be for this site alone, which matters only where an error hides behind it. */
    const cs_statement told = statements[worst];
    for (int member = worst; member < inquiry->team->size; member++)
        if (same_fault(&statements[member], &told) &&
            (statements[member].site == told.site || told.fault_severity != CS_SEVERITY_ERROR))
            statements[member].fault_severity = CS_SEVERITY_OFF;
    return true;
}

void cs_inquiry_report_faults(cs_inquiry *inquiry)
{
    while (!inquiry->is_over && report_worst_fault(inquiry))
        continue;
}

bool cs_inquiry_open(cs_inquiry *inquiry, cs_call *call)
{
    const cs_team *team = call->channel->team;
    *inquiry = (cs_inquiry){.call = call, .team = team, .service = cs_service_of(call->channel)};
    /* Another thread may be in a later call on the communicator by now. */
    if (call->arguments->is_past)
        inquiry->service.serial = call->sequence;
    inquiry->statements = cs_inquiry_allocate(inquiry, (size_t)team->size * sizeof(cs_statement));
    return inquiry->statements != NULL;
}

void cs_inquiry_hear_statements(cs_inquiry *inquiry)
{
    const cs_call *call = inquiry->call;
    cs_statement own = {.sequence = call->sequence,
                        .site = call->site->id,
                        .protocol = cs_protocol_of(call->arguments->kind),
                        .given_root = call->arguments->root,
                        .root = call->root,
                        .op = call->op,
                        .described = call->described,
                        .in_place = call->in_place,
                        .fault_severity = (int)call->fault.severity,
                        .fault_code = call->fault.severity ? (int)call->fault.code : 0,
                        .fault_class = call->fault.severity ? call->fault.error_class : 0};
    if (call->shape->family == CS_FILE_VIEW && call->described) {
        const cs_view *view = &call->access->view;
        own.datarep = call->access->datarep;
        own.etype_extent = view->native ? (uint64_t)view->etype->extent : 0;
        own.etype = cs_mix(view->etype->exact, (uint64_t)view->etype->size);
    }
    cs_service_allgather(inquiry->service, &own, sizeof own, inquiry->statements);
}

cs_outcome cs_inquiry_close(cs_inquiry *inquiry)
{
    free(inquiry->statements);
    return inquiry->outcome;
}
