/* Tasks, queues and semaphores. Priorities and cores are ignored: every task runs at full speed. */
#pragma once
#include <stdlib.h>
#include <string.h>

#include "../runtime.h"

typedef int BaseType_t, portMUX_TYPE;
typedef unsigned UBaseType_t;
typedef uint32_t TickType_t;
typedef void *TaskHandle_t, (*TaskFunction_t)(void *);

#define pdFALSE 0
#define pdTRUE 1
#define pdFAIL 0
#define pdPASS 1
#define portMAX_DELAY UINT32_MAX
#define portTICK_PERIOD_MS 1
#define portTICK_RATE_MS 1
#define portNUM_PROCESSORS 2
#define portMUX_INITIALIZER_UNLOCKED 0
#define configTICK_RATE_HZ 1000
#define configMAX_PRIORITIES 25
#define configMINIMAL_STACK_SIZE 768
#define tskIDLE_PRIORITY 0
#define tskNO_AFFINITY -1
#define ARDUINO_RUNNING_CORE 1
#define pdMS_TO_TICKS(ms) ((TickType_t)(ms))
#define portENTER_CRITICAL(lock) gb_hold_tasks(1)
#define portEXIT_CRITICAL(lock) gb_hold_tasks(-1)
#define portENTER_CRITICAL_ISR portENTER_CRITICAL
#define portEXIT_CRITICAL_ISR portEXIT_CRITICAL
#define taskENTER_CRITICAL portENTER_CRITICAL
#define taskEXIT_CRITICAL portEXIT_CRITICAL
#define portYIELD_FROM_ISR(...)
#define taskYIELD() gb_poll()
#define xPortGetCoreID() 1
#define uxTaskGetStackHighWaterMark(task) 1024
#define xTaskGetCurrentTaskHandle gb_this_task
#define xTaskCreatePinnedToCore(run, name, stack, argument, priority, made, core) gb_task(run, argument, made)
#define xTaskCreate(run, name, stack, argument, priority, made) gb_task(run, argument, made)
#define vTaskDelete vTaskSuspend

static inline BaseType_t gb_task(TaskFunction_t run, void *argument, TaskHandle_t *made) {
  TaskHandle_t task = gb_start_task(run, argument);
  if (made) *made = task;
  return pdPASS;
}

static inline uint64_t gb_deadline(TickType_t ticks) { return ticks == portMAX_DELAY ? GB_NEVER : gb_uptime() + ticks * GB_MS; }
static inline TickType_t xTaskGetTickCount(void) { return gb_poll(), gb_uptime() / GB_MS; }
static inline void vTaskDelay(TickType_t ticks) { gb_spend(ticks ? ticks * GB_MS : 1000); }
static inline void vTaskSuspend(TaskHandle_t task) { gb_pause_task(task ? task : gb_this_task(), 1); }
static inline void vTaskResume(TaskHandle_t task) { gb_pause_task(task, 0); }

static inline BaseType_t xTaskDelayUntil(TickType_t *last, TickType_t ticks) {
  uint64_t due = (*last += ticks) * GB_MS, now = gb_uptime();
  return gb_spend(due > now ? due - now : 1000), due > now;
}
#define vTaskDelayUntil xTaskDelayUntil

static inline BaseType_t xTaskNotifyGive(TaskHandle_t task) { return ++*gb_task_notes(task), gb_signal(), pdPASS; }
#define vTaskNotifyGiveFromISR(task, woken) xTaskNotifyGive(task)

static inline uint32_t ulTaskNotifyTake(BaseType_t clears, TickType_t ticks) {
  uint32_t *notes = gb_task_notes(gb_this_task());
  for (uint64_t end = (gb_poll(), gb_deadline(ticks)); !*notes && gb_await(end);) {}
  uint32_t count = *notes;
  *notes = clears || !count ? 0 : count - 1;
  return count;
}

typedef struct {
  size_t length, size, count;
  char items[];
} *QueueHandle_t, *SemaphoreHandle_t;

static inline QueueHandle_t gb_queue(size_t length, size_t size, size_t count) {
  QueueHandle_t made = (QueueHandle_t)calloc(1, sizeof *made + length * size);
  made->length = length, made->size = size, made->count = count;
  return made;
}

static inline BaseType_t xQueueSend(QueueHandle_t queue, const void *item, TickType_t ticks) {
  for (uint64_t end = (gb_poll(), gb_deadline(ticks)); queue->count == queue->length;)
    if (!gb_await(end)) return pdFALSE;
  gb_hold_tasks(1);
  if (item) memcpy(queue->items + queue->count * queue->size, item, queue->size);
  queue->count++;
  return gb_hold_tasks(-1), gb_signal(), pdTRUE;
}

static inline BaseType_t gb_first_item(QueueHandle_t queue, void *item, TickType_t ticks, int takes) {
  for (uint64_t end = (gb_poll(), gb_deadline(ticks)); !queue->count;)
    if (!gb_await(end)) return pdFALSE;
  gb_hold_tasks(1);
  if (item) memcpy(item, queue->items, queue->size);
  if (takes) memmove(queue->items, queue->items + queue->size, --queue->count * queue->size);
  return gb_hold_tasks(-1), gb_signal(), pdTRUE;
}

#define xQueueCreate(length, size) gb_queue(length, size, 0)
#define xQueueSendToBack xQueueSend
#define xQueueSendFromISR(queue, item, woken) xQueueSend(queue, item, 0)
#define xQueueOverwrite(queue, item) ((queue)->count = 0, xQueueSend(queue, item, 0))
#define xQueueReceive(queue, item, ticks) gb_first_item(queue, item, ticks, 1)
#define xQueuePeek(queue, item, ticks) gb_first_item(queue, item, ticks, 0)
#define xQueueReset(queue) ((queue)->count = 0, gb_signal(), pdPASS)
#define uxQueueMessagesWaiting(queue) (gb_poll(), (queue)->count)
#define vQueueDelete free
#define xSemaphoreCreateMutex() gb_queue(1, 0, 1)
#define xSemaphoreCreateBinary() gb_queue(1, 0, 0)
#define xSemaphoreCreateCounting(most, first) gb_queue(most, 0, first)
#define xSemaphoreTake(semaphore, ticks) gb_first_item(semaphore, NULL, ticks, 1)
#define xSemaphoreGive(semaphore) xQueueSend(semaphore, NULL, 0)
#define xSemaphoreGiveFromISR(semaphore, woken) xSemaphoreGive(semaphore)
#define vSemaphoreDelete free
