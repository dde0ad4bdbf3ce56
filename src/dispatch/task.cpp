#include "dispatch/task.hpp"

#include "base/descriptor.hpp"
#include "dispatch/queue_scope.hpp"
#include "function/error_handler.hpp"
#include "lifetime/module.hpp"

namespace tenon::core {
namespace {

static_assert(sizeof(Task) == built_in_state_bytes);

void run_job(void* context) { static_cast<Job*>(context)->run(); }

TN_SLOW void report_task_error(const Entry& entry) noexcept {
    run_unattended(
        Arena::of(entry.frame().gate).runtime,
        [] {
            const QueueScope* const here = QueueScope::innermost();
            return here ? "a task on " + here->queue.name() : "a task";
        },
        [&] { entry.check(); });
}

} // namespace

Task::Task(const tn_task_desc& desc, Home home, Group* group) noexcept
    : Work(Kind::Task, desc.flags & TN_TASK_BARRIER), is_in_room_(desc.move), run_(desc.run),
      destroy_(desc.destroy), pending_(home), group_(group), context_(desc.context) {
    if (is_in_room_) desc.move(room_, desc.context);
    if (group_) group_->enter();
    if (home.object) continue_chain();
}

void Task::continue_chain() noexcept {
    const WorkScope* const running = WorkScope::innermost();
    if (!running || !running->object) return;
    depth_ = std::min<std::uint8_t>(running->depth + 1, WorkScope::repeating_depth);
    if (depth_ == WorkScope::repeating_depth) ++Arena::of(*pending_.object()).repeating_work;
}

void Task::break_chain() noexcept {
    if (depth_ == WorkScope::repeating_depth) --Arena::of(*pending_.object()).repeating_work;
    if (depth_ == WorkScope::repeating_stray_depth)
        --Arena::of(Object::around(this)).repeating_work;
    depth_ = is_stray() ? WorkScope::stray_depth : 0;
}

const Object* Task::home() const noexcept {
    if (is_stray()) return &Object::around(this);
    return run_ == run_job ? static_cast<const Job*>(context_)->home() : pending_.object();
}

TN_INLINE Task::Ptr Task::make(const tn_task_desc& desc, Owner& owner, Home home, Group* group) {
    const Entry entry(enter(owner.tasks(), nullptr));
    return Ptr(new (allocate_built_in(owner.tasks()).inline_state()) Task(desc, home, group));
}

Task::Ptr Task::make(const tn_task_desc* desc, const tn_object& beside) {
    require(require_descriptor(desc, "the task").run, "the task's function");
    Owner& owner = owner_of_code(desc->module, reinterpret_cast<tn_fn>(desc->run));
    const bool captures = !(desc->flags & TN_TASK_DETACHED);
    const Home home = captures ? home_for_work() : Home();
    Ptr made = make(*desc, desc->module ? owner : Class::of(beside).owner(), home,
                    desc->group ? &from<Group>(desc->group) : nullptr);
    if (TN_UNLIKELY(!owner.is_host()) && desc->module && captures && !home.object &&
        makes_strays(owner)) {
        made->depth_ =
            WorkScope::is_stray() ? WorkScope::repeating_stray_depth : WorkScope::stray_depth;
        ++owner.tasks().pending_work;
        if (WorkScope::is_stray()) ++owner.tasks().repeating_work;
    }
    return made;
}

Task::Ptr Task::make(std::unique_ptr<Job> job) {
    tn_task_desc desc{};
    desc.run = run_job;
    desc.destroy = [](void* context) { delete static_cast<Job*>(context); };
    Ptr made = make(desc, Owner::hosts(), {}, nullptr);
    made->context_ = job.release();
    return made;
}

Task::Ptr Task::make_cleanup(tn_module* module, void (*function)(void*), void* context,
                             const tn_object& beside) {
    const tn_task_desc desc{sizeof desc, module,  TN_TASK_DETACHED, function,
                            nullptr,     context, nullptr,          nullptr};
    return function ? make(&desc, beside) : nullptr;
}

TN_INLINE void Task::call(const Entry& entry, bool run) noexcept {
    void* const context = is_in_room_ ? room_ : context_;
    if (run) run_(context);
    if (destroy_) destroy_(context);
    if (TN_UNLIKELY(attention_bits() & attention::notes)) report_task_error(entry);
}

TN_INLINE void Task::run_and_free(bool run) noexcept {
    Object& header = Object::around(this);
    Arena& tasks = Arena::of(header);
    const Entry entry(enter_regardless(tasks, nullptr));
    if (Object* const home = pending_.object()) {
        const Entry at_home(enter_regardless(*home->gate, home));
        call(at_home, run && !pending_.is_orphaned());
        break_chain();
    } else {
        call(entry, run);
        if (TN_UNLIKELY(is_stray())) {
            if (depth_ == WorkScope::repeating_stray_depth) --tasks.repeating_work;
            ++tasks.finished_work, --tasks.pending_work;
        }
    }
    this->~Task();
    free_built_in(tasks, header);
}

void Task::finish_without_leaving_group(bool run) noexcept {
    if (!pending_.object() && !is_stray()) return run_and_free(run);
    const WorkScope working(pending_.object(), depth_);
    run_and_free(run);
}

void Task::finish(bool run) noexcept {
    Group* const group = group_;
    finish_without_leaving_group(run);
    if (group) group->leave(1);
}

} // namespace tenon::core
